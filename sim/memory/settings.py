"""Settings of the mind. By default memories are recorded, and cost no tokens."""

from typing import Literal

from pydantic import Field

from runtime.config.schema import Strict


class MindSettings(Strict):
    observation: bool = True
    planning: bool = True
    reflection: bool = False
    recall: int = Field(0, ge=0)  # memories at a time
    relevance: Literal["auto", "encoder", "lexical"] = "auto"
    encoder: str = Field("sentence-transformers/all-MiniLM-L6-v2", min_length=1)
    importance: Literal["rules", "model"] = "rules"
    threshold: int = Field(150, ge=1)  # this and the rest are of reflection
    latest: int = Field(100, ge=1)
    questions: int = Field(3, ge=1)
    evidence: int = Field(10, ge=1)
    insights: int = Field(5, ge=1)
