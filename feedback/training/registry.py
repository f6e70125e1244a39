"""The trainers, in the order in which their parts are listed and, within a stage, trained."""

from feedback.schemas.release_config import ReleaseConfig
from feedback.training.generator.trainer import GENERATOR, TAUGHT_ENCODER, GeneratorTrainer
from feedback.training.trainers.answers import ConfidenceTrainer, ExcerptTrainer
from feedback.training.trainers.cutoff import CutOffTrainer
from feedback.training.trainers.genrt import GenRTTrainer
from feedback.training.trainers.linear import LinearTrainer
from feedback.training.trainers.models import CROSS_ENCODER, ENCODER, ModelTrainer
from feedback.training.trainers.protocol import Part, Trainer
from feedback.training.trainers.query_encoder import QUERY_ENCODER, QueryEncoderTrainer

TRAINERS: tuple[Trainer, ...] = (
    LinearTrainer(),
    CutOffTrainer(),
    GenRTTrainer(),
    ExcerptTrainer(),
    ConfidenceTrainer(),
    ModelTrainer(CROSS_ENCODER),
    ModelTrainer(ENCODER),
    QueryEncoderTrainer(),
    GeneratorTrainer(TAUGHT_ENCODER),
    GeneratorTrainer(GENERATOR),
)
PARTS = {part.name: part for trainer in TRAINERS for part in trainer.parts}


def trained_parts(config: ReleaseConfig) -> list[Part]:
    """Those that are not stock. Two parts fill the query encoder's place, and it counts for the one that made it."""
    displaced = QUERY_ENCODER if config.taught_encoder == config.query_encoder else TAUGHT_ENCODER
    return [part for part in PARTS.values() if part is not displaced and part.differs(config, ReleaseConfig())]
