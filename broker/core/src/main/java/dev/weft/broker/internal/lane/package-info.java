/** Which routes get a direct lane, and its opening and closing. */
@NullMarked
package dev.weft.broker.internal.lane;

import org.jspecify.annotations.NullMarked;
