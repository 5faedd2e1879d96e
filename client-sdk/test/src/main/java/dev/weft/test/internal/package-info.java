/** What Spring calls. Not for users. */
@NullMarked
package dev.weft.test.internal;

import org.jspecify.annotations.NullMarked;
