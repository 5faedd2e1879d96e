/** The store as its clients meet it. Its state belongs to one thread, the {@code Loop}. Not for users. */
@NullMarked
package dev.weft.streams.service;

import org.jspecify.annotations.NullMarked;
