# Wiki-CS. data.fold picks one of its 20 splits.
source: wikics
