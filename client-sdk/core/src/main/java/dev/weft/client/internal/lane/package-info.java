/** This client's ends of direct lanes. */
@NullMarked
package dev.weft.client.internal.lane;

import org.jspecify.annotations.NullMarked;
