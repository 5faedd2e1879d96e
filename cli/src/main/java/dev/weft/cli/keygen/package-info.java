/** {@code weft keygen}: a CA and its certificates. */
@NullMarked
package dev.weft.cli.keygen;

import org.jspecify.annotations.NullMarked;
