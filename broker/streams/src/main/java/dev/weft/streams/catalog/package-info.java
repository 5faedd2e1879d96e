/** The streams of the whole mesh, which the stores tell each other of, so that a name and a subject belong to one stream even while that is away. */
@NullMarked
package dev.weft.streams.catalog;

import org.jspecify.annotations.NullMarked;
