/** Turns the records of clients and peers into calls of the parts below. */
@NullMarked
package dev.weft.broker.internal.endpoint;

import org.jspecify.annotations.NullMarked;
