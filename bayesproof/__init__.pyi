from .auditing import audit as audit
from .contrasts import contrast as contrast
from .files import read_data as read_data
from .selection import select as select
from .simulation import simulate_contrast as simulate_contrast
from .simulation import simulate_two_way as simulate_two_way
from .tables import read_table as read_table
from .tables import table as table
