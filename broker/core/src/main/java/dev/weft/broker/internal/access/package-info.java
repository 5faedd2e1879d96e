/** Who a client is, and what it may do. */
@NullMarked
package dev.weft.broker.internal.access;

import org.jspecify.annotations.NullMarked;
