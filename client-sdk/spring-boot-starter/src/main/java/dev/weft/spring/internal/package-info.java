/** Not part of the API: anything here may change. */
@NullMarked
package dev.weft.spring.internal;

import org.jspecify.annotations.NullMarked;
