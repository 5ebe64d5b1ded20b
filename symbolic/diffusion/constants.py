"""The diffusion voter's constants, in the order in which a fit meets them. docs/diffusion-voter.md has the method.

Those that shape the vote were chosen on validation scores. A comment says what each is for, and why where more is
known than that.
"""

from typing import NamedTuple

# The nodes' vectors

MAX_SYMBOLS = 1 << 18  # the most widely held; bounds the tables that have a row for each symbol, and their cache misses
GIST_SYMBOLS = 64  # so that a hub or a huge term costs its neighbours no more than another
GIST_FADE = 1.5  # a further power of tfidf's place factor, as a text names its subject early
NEARBY_LENGTH = 1.5  # of the gists gathered from a node's neighbours, beside its own gist's 1
LINKS_LENGTH = 0.3  # of a node's links in each direction, beside its content's 1
ONE_HOP_LENGTH, TWO_HOPS_LENGTH = 0.5, 0.3  # of the labels around a node, beside its content's 1
SMALLEST_SHARE = 0.01  # of the labels around a node; keeps their description sparse

# Sources and their ballots


class Effort(NamedTuple):
    """How closely the ballots are fitted."""

    l2_penalty: float
    sweeps: int


USUAL_EFFORT = Effort(l2_penalty=1.0, sweeps=3)
EFFORT_WITH_LABELS = Effort(l2_penalty=1.0, sweeps=4)  # symbols that many nodes hold take longer to settle
EFFORT_WITH_PREDICTIONS = Effort(l2_penalty=2.0, sweeps=1)  # a closer fit would only repeat the predictions
SMALLEST_CHANGE = 1e-3  # to a ballot that is worth writing to the symbols' tables
# A symbol that most nodes hold leans towards the labels of the last few voters. So the changes fade out over this
# last share of the last sweep.
FADING_SHARE = 0.2
CONFIDENT = 0.6  # a node predicted with a greater probability votes by content, as a known one does
HOPS = (1, 2, 3, 5)  # the lengths of the walks that are sources
MAX_EDGE_TYPES = 12  # the commonest vote apart, and the rest together; bounds the time and the number of weights
HEAVIEST_EDGE = 1e6  # times the median weight; keeps the sums within single precision
WEIGHT_RANGES = 4  # edges vote apart by these quantiles of their weight, which may mark strength, distance or sign
PARTNER_SMOOTHING = 0.05  # of the mean vote between two labels, added to each, so that no pair of labels has none

# The forms of a vote

FORMS = 2  # the square root of its size, and the logarithm of its share
SHARE_SHARPNESS = 10  # a label's share counts from a tenth of an even one
FAINT_VOTE = 0.1  # of a typical one; the shares of a far smaller vote count for little

# Held-out nodes

FOLDS = 5
# How many nodes judge the weights: on a large graph one fold has enough. A cell is one label of one node.
CELLS_TO_JUDGE, FEWEST_JUDGED, MOST_JUDGED = 400_000, 2_000, 10_000
ENOUGH_JUDGED = 0.5  # no further fold is run once the folds hold this share of the nodes wanted
# The odds that a node is unknown come from a logistic regression on its links.
ODDS_L2_PENALTY = 10.0
ODDS_INTERCEPT = 10  # the constant trait; large, so that the penalty spares its weight
MAX_ODDS = 30  # no held-out node counts for more average ones than this
SET_APART, ALIKE = 0.25, 0.5  # the odds' evenness within labels: under the first by time, over the second otherwise

# Rounds and their weights

ROUNDS, ROUNDS_WITH_FEW_LABELS = 2, 3
FEW_LABELS = 1 / 3  # below this share of known nodes, the further round pays
DEFAULT_TOTAL_WEIGHT = 8.0  # shared evenly, where the held-out nodes say nothing
L2_PENALTY = 0.5  # keeps the weights near that even mix when labels are few
NEGATIVE_PENALTY = 10.0  # a source counts in reverse only on clear evidence, as where links join different labels
MANY_LABELS = 10_000  # past this, small differences between sources are real, so both penalties ease in proportion
LEAST_PENALTY_SHARE = 0.15  # but no further than this
PRIOR_SCALE = 4  # brings log odds to the scale of the forms

# Newton's method

NEWTON_STEPS, HALVINGS = 30, 10  # at most; a step is halved until the loss falls
NEWTON_TOLERANCE = 1e-2  # it stops once a step promises half this gain in log-likelihood, or less
UNLIKELY = 0.1  # of an even share; a label less likely than this adds next to nothing to the Hessian

# Calibration

CALIBRATION_START = (1.0, 0.0)  # the inverse temperature and the prior's weight that leave the scores as they are
CALIBRATION_L2_PENALTY = (1.0, 0.3)  # draws each of the two to its start
LEAST_FITTED_INVERSE_TEMPERATURE = 0.2  # on pure noise the best is negative, which would turn the vote upside down
LEAST_INVERSE_TEMPERATURE = 0.1  # so that the votes still decide between equally common labels
HALF_TRUST_GAIN = 10.0  # in log-likelihood; noise can gain half of this, as similar nodes vouch for each other
NODES_FOR_PRIOR = 50  # of each label; with fewer, their counts are too rough a guide to fall back on

# The label shift

SHIFT_STEPS = 10
UNSHIFTED = 0.1  # a label keeps this much of its usual share, or a rare one could never win again
SHIFT_DAMPING = 0.5  # the shift shrinks by this much of the share of the gap in the mix that chance explains
FULL_SHIFT_LIKENESS = 0.5  # where the links set the unknown nodes further apart, the votes already follow their mix

# Samples and blocks, which bound time and memory on a large graph

NODES_TO_MEASURE = 4096  # for the size of a source's typical vote
NODES_TO_COMPARE = 20_000  # for the odds that a node is unknown
NODES_FOR_SHIFT = 10_000  # for the unknown nodes' mix of labels
CELLS_PER_BLOCK = 1 << 16  # keeps the forms of a block of nodes in the processor's cache
LABELS_PER_CHANGE = 16  # with fewer labels for each changed one, a table is updated by whole rows

# Floors, which keep a division or a logarithm finite where there is nothing to count

TINY = 1e-30
LEAST_MEMBERS = 1e-3  # of a label, summed over the nodes' beliefs
LEAST_SYMBOL_WEIGHT = 1e-12  # summed over the labels
LEAST_PARTNER_VOTE = 1e-9
LEAST_VOTES_AROUND = 1e-4  # a node, summed over the labels
LEAST_FAR_VOTE = 1e-5  # taken off each vote from two hops away, where rounding leaves a trace
LEAST_MIX = 1e-6  # a label's share of the nodes
LEAST_GAP = 1e-12  # between two mixes of labels
MAX_LOG_ODDS = 20
