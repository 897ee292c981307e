"""The audit log."""

import streamlit as st

from clinic import accounts, audit, exports, wording
from medcore import spreadsheet
from pages.widgets import fields, paging, parts
from pages.widgets.session import actor

PAGE_SIZE = 50
LARGEST_ID = 2**31 - 1

who = actor()
heading = st.container(horizontal=True, vertical_alignment="center")
names = {account.id: account.name for account in accounts.list_all(who)}
with st.container(horizontal=True):
    wanted = audit.AuditFilter(
        st.selectbox("Who", names, None, names.__getitem__, placeholder="Anyone"),
        st.selectbox("Act", list(audit.Action), None, placeholder="Any"),
        st.number_input("Case number", 1, LARGEST_ID, None),
        st.number_input(
            "Patient number", 1, LARGEST_ID, None, help="The number in the address of the patient's page."
        ),
        fields.day("From"),
        fields.day("To"),
    )
with heading:
    parts.title("Audit log", "Entries cannot be changed or removed")
    parts.download(
        "Export CSV", "medcore-audit.csv", lambda: spreadsheet.to_csv(exports.audit_log(who, wanted))
    )

number = paging.number("audit", wanted)
entries = audit.entries(who, wanted, PAGE_SIZE + 1, number * PAGE_SIZE)
parts.table(
    ("When", "Who", "Act", "Case", "Patient", "Detail"),
    [
        (
            wording.moment(e.at).replace(" ", "\N{NO-BREAK SPACE}"),
            e.user or "No account",
            e.action,
            e.case_id or "",
            e.patient_id or "",
            e.detail[:80],
        )
        for e in entries[:PAGE_SIZE]
    ],
)
paging.buttons("audit", wanted, number, len(entries) > PAGE_SIZE)
