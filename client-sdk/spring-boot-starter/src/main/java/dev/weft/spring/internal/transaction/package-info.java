/** Makes the publications of declarative clients follow Spring's transactions. */
@NullMarked
package dev.weft.spring.internal.transaction;

import org.jspecify.annotations.NullMarked;
