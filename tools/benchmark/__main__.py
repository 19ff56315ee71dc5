import click

from tools.benchmark.command import command
from tools.benchmark.live import live
from tools.benchmark.peers import peers
from tools.benchmark.precision import precision

click.Group(commands=[command, peers, live, precision], help="Speed and memory. Run on an idle machine.")()
