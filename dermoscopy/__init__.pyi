from . import plots as plots
from .color.basis import basis_functions as basis_functions
from .color.extractors import BasisFeatureExtractor as BasisFeatureExtractor
from .color.extractors import RelativeColorHistogram as RelativeColorHistogram
from .color.mappers import FuzzyColorMapper as FuzzyColorMapper
from .color.mappers import StatisticalColorMapper as StatisticalColorMapper
from .color.regions import boundary_region as boundary_region
from .color.skin import skin_color as skin_color
from .datasets import Dataset as Dataset
from .datasets import load_dataset as load_dataset
from .datasets import make_lesions as make_lesions
from .evaluation.protocol import Reproduction as Reproduction
from .evaluation.protocol import reproduce as reproduce
from .evaluation.scoring import Evaluation as Evaluation
from .evaluation.scoring import evaluate as evaluate
from .features.extractor import LesionFeatureExtractor as LesionFeatureExtractor
from .models.default import MelanomaClassifier as MelanomaClassifier
from .models.paper import BasisFunctionClassifier as BasisFunctionClassifier
from .models.storage import load_model as load_model
from .models.storage import save_model as save_model
from .reading.borders import spline_mask as spline_mask
from .reading.lesion import Lesion as Lesion
from .reports.explanation import Explanation as Explanation
from .reports.explanation import explain as explain
from .segmentation.outline import segment as segment

__version__: str
