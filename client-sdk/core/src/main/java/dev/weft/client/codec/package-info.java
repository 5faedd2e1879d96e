/** Typed messages: values to payloads, and back. */
@NullMarked
package dev.weft.client.codec;

import org.jspecify.annotations.NullMarked;
