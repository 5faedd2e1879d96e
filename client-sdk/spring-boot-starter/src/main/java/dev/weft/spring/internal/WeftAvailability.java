package dev.weft.spring.internal;

import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.availability.ApplicationAvailabilityBean;
import org.springframework.boot.availability.AvailabilityChangeEvent;
import org.springframework.boot.availability.AvailabilityState;
import org.springframework.boot.availability.LivenessState;
import org.springframework.boot.availability.ReadinessState;

/**
 * Makes the application's state worse while Weft's is. Publishing events instead would race with Boot's own "ready", and
 * would undo an application's refusal of traffic when the broker came back.
 */
public final class WeftAvailability extends ApplicationAvailabilityBean {
    private final Supplier<WeftLifecycle> lifecycle;

    public WeftAvailability(Supplier<WeftLifecycle> lifecycle) {
        this.lifecycle = lifecycle;
    }

    @Override
    public <S extends AvailabilityState> @Nullable AvailabilityChangeEvent<S> getLastChangeEvent(Class<S> type) {
        AvailabilityChangeEvent<S> own = super.getLastChangeEvent(type);
        AvailabilityState state = own == null ? null : own.getState();
        if (state == ReadinessState.ACCEPTING_TRAFFIC && !lifecycle.get().isReady()) {
            return new AvailabilityChangeEvent<>(this, type.cast(ReadinessState.REFUSING_TRAFFIC));
        }
        if (state == LivenessState.CORRECT && lifecycle.get().isBroken()) {
            return new AvailabilityChangeEvent<>(this, type.cast(LivenessState.BROKEN));
        }
        return own;
    }
}
