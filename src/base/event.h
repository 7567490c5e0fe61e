// What the rest of the library asks about events.
#pragma once

int cs_n_events(void);
