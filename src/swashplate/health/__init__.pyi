from .alarm import LEVELS as LEVELS
from .alarm import AlarmRule as AlarmRule
from .alarm import AlarmState as AlarmState
from .alarm import advance as advance
from .forecast import TimeToAlarm as TimeToAlarm
from .forecast import time_to_alarm as time_to_alarm
from .reading import Change as Change
from .reading import Reading as Reading
