/** A whole store: it serves the streams that it leads, and answers what is asked of all stores. */
@NullMarked
package dev.weft.streams.node;

import org.jspecify.annotations.NullMarked;
