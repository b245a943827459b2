"""Settings of the `interview` benchmark."""

from pydantic import Field

from runtime.config.schema import Strict


class InterviewSettings(Strict):
    recall: int = Field(8, ge=1)  # memories for each question
    believability: bool = False
