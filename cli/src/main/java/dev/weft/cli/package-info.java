/** The {@code weft} command. Data goes to standard output, and all else to standard error. */
@NullMarked
package dev.weft.cli;

import org.jspecify.annotations.NullMarked;
