/** {@code weft stream}. */
@NullMarked
package dev.weft.cli.stream;

import org.jspecify.annotations.NullMarked;
