"""Columns and charts that keep their size on a tablet."""

from collections.abc import Sequence

import altair as alt
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

_STACKING = """<style>
@media (max-width: 1180px) { [class*="st-key-stacking-"] [data-testid="stColumn"] { min-width: 100%; } }
</style>"""


def columns(widths: Sequence[int], key: str) -> Sequence[DeltaGenerator]:
    """Return columns that stack where they would be too narrow for the editor or a chart."""
    st.html(_STACKING)
    return st.container(key=f"stacking-{key}").columns(widths, gap="medium")


def chart(content: alt.LayerChart) -> None:
    st.vega_lite_chart(spec=content.to_dict(validate=False), width="content", theme=None)
