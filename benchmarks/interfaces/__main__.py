"""`python -m benchmarks.interfaces`."""

from itertools import chain

from benchmarks.interfaces import jobs, served
from benchmarks.scratch_clinic import new_cookie, print_table, scratch_clinic
from clinic import logins

with scratch_clinic() as folder:
    token = logins.create_api_token(logins.identify(new_cookie("admin")), "benchmark")
    inputs = jobs.Inputs.make()
    rows = chain(
        jobs.library_and_command(inputs, folder.parent),
        jobs.refusals(folder.parent),
        served.start_up(folder),
        served.api(folder, token, inputs),
        served.pages(folder, "admin", inputs),
    )
    print_table(("Job", "Through", "Usual", "Ten times"), rows)
