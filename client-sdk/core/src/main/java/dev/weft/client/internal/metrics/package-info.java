/** Meters and traces. */
@NullMarked
package dev.weft.client.internal.metrics;

import org.jspecify.annotations.NullMarked;
