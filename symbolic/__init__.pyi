from .errors import InputError as InputError
from .terms import Term as Term
from .terms import TermStore as TermStore
