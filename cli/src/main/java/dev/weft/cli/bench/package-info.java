/** {@code weft bench}. */
@NullMarked
package dev.weft.cli.bench;

import org.jspecify.annotations.NullMarked;
