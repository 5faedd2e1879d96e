/** The broker's state machines. One thread drives them, with time and frames handed in. No API for users. */
@NullMarked
package dev.weft.broker.internal;

import org.jspecify.annotations.NullMarked;
