/** {@code weft kv}. */
@NullMarked
package dev.weft.cli.kv;

import org.jspecify.annotations.NullMarked;
