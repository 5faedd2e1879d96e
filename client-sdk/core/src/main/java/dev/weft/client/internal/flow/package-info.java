/** How much may be sent, and how much is asked for. */
@NullMarked
package dev.weft.client.internal.flow;

import org.jspecify.annotations.NullMarked;
