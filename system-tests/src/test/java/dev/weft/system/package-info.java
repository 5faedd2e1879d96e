/** The promises of the product, checked from outside with real processes. */
@NullMarked
package dev.weft.system;

import org.jspecify.annotations.NullMarked;
