#pragma once

/* From here on, running out of memory ends the program with one line and exit code 3. */
void exhaustion_report(void);
