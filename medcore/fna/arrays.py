"""Array types that pydantic stores as JSON lists, so that a model is data and never a pickle."""

from typing import Annotated

import numpy as np
from numpy.typing import NDArray
from pydantic import GetPydanticSchema
from pydantic_core import core_schema


def _as_lists(dtype: type) -> GetPydanticSchema:
    schema = core_schema.no_info_plain_validator_function(
        lambda value: np.asarray(value, dtype),
        serialization=core_schema.plain_serializer_function_ser_schema(np.ndarray.tolist),
    )
    return GetPydanticSchema(lambda _type, _handler: schema)


Floats = Annotated[NDArray[np.float64], _as_lists(float)]
Flags = Annotated[NDArray[np.bool_], _as_lists(bool)]
Indices = Annotated[NDArray[np.intp], _as_lists(int)]
