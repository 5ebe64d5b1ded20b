# Any PyG node-classification dataset:
#   data=pyg data.dataset._target_=torch_geometric.datasets.Planetoid +data.dataset.name=Cora
source: pyg
path: null  # the dataset's root; a folder in cache_dir by default
dataset:
  _target_: null
