/** The starter's part in Spring's ahead-of-time processing. */
@NullMarked
package dev.weft.spring.internal.aot;

import org.jspecify.annotations.NullMarked;
