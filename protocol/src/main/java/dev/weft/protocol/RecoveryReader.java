package dev.weft.protocol;

import static dev.weft.protocol.RecordFields.age;
import static dev.weft.protocol.RecordFields.bytes;
import static dev.weft.protocol.RecordFields.isSet;
import static dev.weft.protocol.RecordFields.numbers;
import static dev.weft.protocol.RecordFields.pattern;

import dev.weft.protocol.sbe.AlarmDecoder;
import dev.weft.protocol.sbe.AskDecoder;
import dev.weft.protocol.sbe.BacklogDecoder;
import dev.weft.protocol.sbe.CapturedDecoder;
import dev.weft.protocol.sbe.CheckpointDecoder;
import dev.weft.protocol.sbe.ClaimsDecoder;
import dev.weft.protocol.sbe.ConfirmedDecoder;
import dev.weft.protocol.sbe.DepartureDecoder;
import dev.weft.protocol.sbe.DischargedDecoder;
import dev.weft.protocol.sbe.FenceDecoder;
import dev.weft.protocol.sbe.FloorDecoder;
import dev.weft.protocol.sbe.HostedDecoder;
import dev.weft.protocol.sbe.MeshedDecoder;
import dev.weft.protocol.sbe.MissingDecoder;
import dev.weft.protocol.sbe.MorePeersDecoder;
import dev.weft.protocol.sbe.ReceiptDecoder;
import dev.weft.protocol.sbe.ResumeDecoder;
import dev.weft.protocol.sbe.ResumedDecoder;
import dev.weft.protocol.sbe.RootsDecoder;
import dev.weft.protocol.sbe.SightingDecoder;
import dev.weft.protocol.sbe.SilentDecoder;
import dev.weft.protocol.sbe.SummaryDecoder;
import dev.weft.protocol.sbe.UnusedDecoder;
import dev.weft.protocol.sbe.VacancyDecoder;
import java.util.List;

/** Decodes and checks records for a {@link RecoveryHandler}, in the way that {@link ControlReader} explains. */
final class RecoveryReader {
    private final RecoveryHandler handler;

    // The records that a steady stream of messages causes have decoders that are used again.
    private final CheckpointDecoder checkpoint = new CheckpointDecoder();
    private final ConfirmedDecoder confirmed = new ConfirmedDecoder();
    private final FloorDecoder floor = new FloorDecoder();
    private final ReceiptDecoder receipt = new ReceiptDecoder();
    private final BacklogDecoder backlog = new BacklogDecoder();

    RecoveryReader(RecoveryHandler handler) {
        this.handler = handler;
    }

    void read(RecordReader record) {
        switch (record.templateId()) {
            case CheckpointDecoder.TEMPLATE_ID ->
                handler.onCheckpoint(record.read(checkpoint).token(), checkpoint.floor(), isSet(checkpoint.idleRaw()));
            case ConfirmedDecoder.TEMPLATE_ID ->
                handler.onConfirmed(record.read(confirmed).token());
            case FloorDecoder.TEMPLATE_ID -> handler.onFloor(record.read(floor).publisherId(), floor.floor());
            case ReceiptDecoder.TEMPLATE_ID ->
                handler.onReceipt(record.read(receipt).token(), isSet(receipt.answerRaw()));
            case BacklogDecoder.TEMPLATE_ID ->
                handler.onBacklog(record.read(backlog).groupId(), backlog.publisherId(), isSet(backlog.presentRaw()));
            case ResumeDecoder.TEMPLATE_ID ->
                handler.onResume(record.decode(
                        new ResumeDecoder(),
                        in -> new Resume(
                                in.publisher(),
                                in.epoch(),
                                in.floor(),
                                in.ceiling(),
                                age(in.ageNs()),
                                in.formerBroker(),
                                in.resubscriptions())));
            case ResumedDecoder.TEMPLATE_ID -> {
                var in = new ResumedDecoder();
                List<Long> peers = record.decode(in, all -> numbers(all.peers(), ResumedDecoder.PeersDecoder::value));
                handler.onResumed(in.publisherId(), in.epoch(), isSet(in.knewFormerRaw()), peers);
            }
            case ClaimsDecoder.TEMPLATE_ID -> {
                var in = new ClaimsDecoder();
                List<Long> numbers =
                        record.decode(in, all -> numbers(all.numbers(), ClaimsDecoder.NumbersDecoder::value));
                handler.onClaims(in.publisherId(), in.groupId(), numbers);
            }
            case HostedDecoder.TEMPLATE_ID -> {
                HostedDecoder in = record.read(new HostedDecoder());
                handler.onHosted(in.publisherId(), in.groupId(), in.incarnation());
            }
            case DepartureDecoder.TEMPLATE_ID -> {
                DepartureDecoder in = record.read(new DepartureDecoder());
                handler.onDeparture(in.publisherId(), isSet(in.lossyRaw()), isSet(in.unstoredRaw()), age(in.ageNs()));
            }
            default -> readAboutLosses(record);
        }
    }

    private void readAboutLosses(RecordReader record) {
        switch (record.templateId()) {
            case AskDecoder.TEMPLATE_ID -> {
                var in = new AskDecoder();
                byte[] pattern = record.decode(in, all -> pattern(all.patternLength(), all::getPattern));
                handler.onAsk(in.groupId(), pattern);
            }
            case MissingDecoder.TEMPLATE_ID -> {
                var in = new MissingDecoder();
                byte[] pattern = record.decode(in, all -> pattern(all.patternLength(), all::getPattern));
                handler.onMissing(in.groupId(), age(in.ageNs()), pattern);
            }
            case SightingDecoder.TEMPLATE_ID -> {
                SightingDecoder in = record.read(new SightingDecoder());
                handler.onSighting(in.incarnation(), age(in.ageNs()));
            }
            case VacancyDecoder.TEMPLATE_ID -> {
                var in = new VacancyDecoder();
                Terms terms = record.decode(
                        in,
                        all -> new Terms(
                                pattern(all.patternLength(), all::getPattern),
                                all.policy(),
                                bytes(all.groupLength(), all::getGroup),
                                0,
                                1,
                                1));
                handler.onVacancy(age(in.leftNs()), terms);
            }
            case DischargedDecoder.TEMPLATE_ID ->
                handler.onDischarged(record.read(new DischargedDecoder()).incarnation());
            case FenceDecoder.TEMPLATE_ID -> handler.onFence();
            case MeshedDecoder.TEMPLATE_ID -> handler.onMeshed();
            case SilentDecoder.TEMPLATE_ID ->
                handler.onSilent(record.read(new SilentDecoder()).clientId());
            case CapturedDecoder.TEMPLATE_ID -> {
                var in = new CapturedDecoder();
                List<String> patterns = record.decode(in, all -> patternsIn(all.patterns()));
                handler.onCaptured(in.streamId(), patterns);
            }
            default -> readAboutMesh(record);
        }
    }

    private void readAboutMesh(RecordReader record) {
        switch (record.templateId()) {
            case SummaryDecoder.TEMPLATE_ID -> {
                var in = new SummaryDecoder();
                byte[] addresses = record.decode(in, all -> bytes(all.addressesLength(), all::getAddresses));
                handler.onSummary(in.alarms(), in.streams(), in.peers(), addresses);
            }
            case AlarmDecoder.TEMPLATE_ID ->
                handler.onAlarm(record.read(new AlarmDecoder()).number());
            case RootsDecoder.TEMPLATE_ID ->
                handler.onRoots(record.read(new RootsDecoder()).bits());
            case UnusedDecoder.TEMPLATE_ID ->
                handler.onUnused(isSet(record.read(new UnusedDecoder()).onRaw()));
            case MorePeersDecoder.TEMPLATE_ID -> handler.onMorePeers();
            default -> throw new ProtocolException("there is no record of type " + record.templateId());
        }
    }

    private static List<String> patternsIn(String text) {
        List<String> patterns = text.isEmpty() ? List.of() : List.of(text.split(" ", -1));
        patterns.forEach(Subjects::requirePattern);
        return patterns;
    }
}
