/** How a store of durable streams meets its broker's router. Not for users. */
@NullMarked
package dev.weft.protocol.store;

import org.jspecify.annotations.NullMarked;
