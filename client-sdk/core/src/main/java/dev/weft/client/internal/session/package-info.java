/** One session with one broker, as the parts that write to it see it. */
@NullMarked
package dev.weft.client.internal.session;

import org.jspecify.annotations.NullMarked;
