/** Finding and dialling peers, and waiting for them at the start. */
@NullMarked
package dev.weft.broker.internal.discovery;

import org.jspecify.annotations.NullMarked;
