/** The memory budget, the messages that wait, and the credit of publishers. */
@NullMarked
package dev.weft.broker.internal.flow;

import org.jspecify.annotations.NullMarked;
