/* Ctrl-C and SIGTERM as a request to finish early. A second one has its usual effect. */
#ifndef SL_SERVER_CLI_INTERRUPT_H
#define SL_SERVER_CLI_INTERRUPT_H

#include <stdbool.h>

void sl_interrupt_catch(void);
void sl_interrupt_release(void);
bool sl_is_interrupted(void);

#endif
