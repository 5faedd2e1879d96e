/** The way out: sending, waiting, confirming and sending again. */
@NullMarked
package dev.weft.client.internal.publish;

import org.jspecify.annotations.NullMarked;
