/** Both ends of a call. */
@NullMarked
package dev.weft.client.internal.request;

import org.jspecify.annotations.NullMarked;
