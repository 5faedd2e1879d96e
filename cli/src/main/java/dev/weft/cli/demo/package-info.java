/** {@code weft demo}: real brokers and services in processes of their own, directed and measured from here. */
@NullMarked
package dev.weft.cli.demo;

import org.jspecify.annotations.NullMarked;
