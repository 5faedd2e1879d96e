/** Confirmation, sending again, and who is told of a gap after a fault. */
@NullMarked
package dev.weft.broker.internal.recovery;

import org.jspecify.annotations.NullMarked;
