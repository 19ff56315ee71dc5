import click

from tools.benchmark.command import command
from tools.benchmark.fleet import fleet
from tools.benchmark.live import live
from tools.benchmark.peers import peers
from tools.benchmark.precision import precision
from tools.benchmark.report import report
from tools.benchmark.text import text

click.Group(
    commands=[command, fleet, peers, live, precision, report, text], help="Speed and memory. Run on an idle machine."
)()
