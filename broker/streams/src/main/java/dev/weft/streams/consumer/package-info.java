/** Named consumers: which member gets which message, and when it comes again. */
@NullMarked
package dev.weft.streams.consumer;

import org.jspecify.annotations.NullMarked;
