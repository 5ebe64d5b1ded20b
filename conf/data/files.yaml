# A folder with nodes.* and edges.*
source: files
path: null
