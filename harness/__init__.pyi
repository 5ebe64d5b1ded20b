from .api import compare as compare
from .data.arxiv_data import load_arxiv as load_arxiv
