import gc
import weakref

from streamlit.testing.v1 import AppTest


class Case:
    clicks = 0

    def click(self):
        self.clicks += 1


def show(held):
    import streamlit as st

    from pages.widgets import session

    session.forget_past_widgets()
    st.button("Save", key=held["key"], on_click=held["case"].click)


def test_a_tab_lets_go_of_the_cases_that_it_has_left():
    held, shown = {}, []
    tab = AppTest.from_function(show, args=(held,))
    for number in range(6):
        held.update(key=f"save-{number}", case=Case())
        shown.append(weakref.ref(held["case"]))
        tab.run()
        tab.run().button[0].click().run()
        assert held["case"].clicks == 1
    gc.collect()
    assert [case() is not None for case in shown] == [False] * 5 + [True]
