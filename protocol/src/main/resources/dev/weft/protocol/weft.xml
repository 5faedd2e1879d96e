<?xml version="1.0" encoding="UTF-8"?>
<!--
  A frame is a frameHeader and then records. A record is a recordHeader and then one of the messages below.
  The version is agreed once, in Hello, so records do not carry SBE's standard header.
  A later version may append fixed fields to a message: a reader skips them by blockLength.
-->
<sbe:messageSchema xmlns:sbe="http://fixprotocol.io/2016/sbe" package="dev.weft.protocol.sbe" id="1" version="2"
    byteOrder="littleEndian">
  <types>
    <composite name="messageHeader" description="Required by SBE; not on the wire">
      <type name="blockLength" primitiveType="uint16"/>
      <type name="templateId" primitiveType="uint16"/>
      <type name="schemaId" primitiveType="uint16"/>
      <type name="version" primitiveType="uint16"/>
    </composite>
    <composite name="frameHeader">
      <type name="sequence" primitiveType="int64" description="From 1; 0 in a frame that is never sent again"/>
      <type name="acknowledged" primitiveType="int64" description="The last sequence number received"/>
    </composite>
    <composite name="recordHeader">
      <type name="recordLength" primitiveType="uint16" description="With this header"/>
      <type name="templateId" primitiveType="uint8"/>
      <type name="blockLength" primitiveType="uint8"/>
    </composite>
    <composite name="groupSizeEncoding">
      <type name="blockLength" primitiveType="uint16"/>
      <type name="numInGroup" primitiveType="uint16"/>
    </composite>
    <composite name="bytes">
      <type name="length" primitiveType="uint16"/>
      <type name="varData" primitiveType="uint8" length="0"/>
    </composite>
    <composite name="text">
      <type name="length" primitiveType="uint16"/>
      <type name="varData" primitiveType="uint8" length="0" characterEncoding="UTF-8"/>
    </composite>
    <enum name="Role" encodingType="uint8">
      <validValue name="CLIENT">1</validValue>
      <validValue name="BROKER">2</validValue>
      <validValue name="MOVER" description="A client that is about to move here from another session">3</validValue>
    </enum>
    <enum name="Trouble" encodingType="uint8">
      <validValue name="GAP" description="Messages may be missing here; the subscription goes on">1</validValue>
      <validValue name="STALLED" description="Ended: it held publishers and made no progress">2</validValue>
      <validValue name="LIMIT" description="Refused: a limit was reached">3</validValue>
      <validValue name="OVERFLOW" description="Ended: its buffer was full, and its policy is FAIL">4</validValue>
      <validValue name="FINISHED" description="Answers Finish: no message follows">5</validValue>
      <validValue name="DENIED" description="Refused: the client's permissions do not cover it">6</validValue>
    </enum>
    <enum name="Policy" encodingType="uint8" description="What a subscription gets, and what happens when it is slow">
      <validValue name="HOLD">0</validValue>
      <validValue name="DROP_OLDEST">1</validValue>
      <validValue name="LATEST">2</validValue>
      <validValue name="FAIL">3</validValue>
      <validValue name="GROUP">4</validValue>
      <validValue name="KEYED_GROUP">5</validValue>
      <validValue name="RESPONDER">6</validValue>
    </enum>
    <enum name="Kind" encodingType="uint8" description="Up to STREAM_REQUEST by subject; the rest to one client">
      <validValue name="PUBLISH">0</validValue>
      <validValue name="GAP" description="Earlier messages to the subject may be lost">1</validValue>
      <validValue name="REQUEST">2</validValue>
      <validValue name="STREAM_REQUEST">3</validValue>
      <validValue name="ACCEPTED" description="The sender is the responder, and has begun">4</validValue>
      <validValue name="REPLY">5</validValue>
      <validValue name="COMPLETE">6</validValue>
      <validValue name="ERROR" description="The payload is the responder's error, as text">7</validValue>
      <validValue name="NO_RESPONDER" description="From a broker">8</validValue>
      <validValue name="RESPONDER_LOST" description="From a broker">9</validValue>
      <validValue name="DEMAND" description="The payload is two int64 totals: replies, and their cost">10</validValue>
      <validValue name="CANCEL">11</validValue>
    </enum>
    <enum name="Flag" encodingType="uint8">
      <validValue name="NO">0</validValue>
      <validValue name="YES">1</validValue>
    </enum>
  </types>

  <sbe:message name="Headers" id="0" description="Never sent. SBE generates only the composites that a message uses">
    <field name="frame" id="1" type="frameHeader"/>
    <field name="record" id="2" type="recordHeader"/>
  </sbe:message>

  <!-- About one link, in frames with sequence number 0. -->
  <sbe:message name="Hello" id="1" description="The first record each way. Its first three fields never change">
    <field name="magic" id="1" type="int32"/>
    <field name="oldestVersion" id="2" type="uint16"/>
    <field name="newestVersion" id="3" type="uint16"/>
    <field name="role" id="4" type="Role"/>
    <field name="incarnation" id="5" type="int64" description="Random, drawn at each start"/>
    <field name="maxMessageLength" id="6" type="int32" description="The largest payload that the sender takes"/>
    <field name="silenceLimitMs" id="7" type="int32" description="Of a broker; both ends use the longer"/>
    <data name="name" id="8" type="text"/>
    <data name="mesh" id="9" type="text" description="Empty from a client"/>
  </sbe:message>
  <sbe:message name="Open" id="2" description="The second record each way: joins the link to a session">
    <field name="sessionId" id="1" type="int64"/>
    <field name="yourSessionId" id="2" type="int64" description="0 unless the session is resumed"/>
  </sbe:message>
  <sbe:message name="Refusal" id="3" description="Why the sender closes the link">
    <data name="reason" id="1" type="text"/>
  </sbe:message>
  <sbe:message name="Rejection" id="6" description="Like Refusal, to a broker that cannot join this mesh">
    <data name="reason" id="1" type="text"/>
  </sbe:message>
  <sbe:message name="Ping" id="4">
    <field name="sentNs" id="1" type="int64"/>
  </sbe:message>
  <sbe:message name="Pong" id="5">
    <field name="sentNs" id="1" type="int64" description="From the Ping"/>
  </sbe:message>
  <sbe:message name="Dormant" id="7" description="Since version 2, to an idle client: no pings until either end has a record to send"/>

  <!-- Data, and the room for it. -->
  <sbe:message name="Message" id="10"
      description="A run of messages that differ only in payload. The same on every hop, so that forwarding is a copy">
    <field name="target" id="1" type="int64"
        description="The client that a call's message is for; else to a client the subscription, to a peer a group or 0"/>
    <field name="publisherId" id="2" type="int64" description="The sending client's id, or in a numbered message its publisher id"/>
    <field name="stamp" id="3" type="int64"
        description="0, or of the first message: on one host the monotonic time of publishing, between hosts the age; in ns"/>
    <field name="callId" id="4" type="int64" description="Chosen by the requester. PUBLISH: see MessageNumber"/>
    <field name="argument" id="5" type="int32" description="PUBLISH: the key's CRC32C, or 0. Requests: the timeout in ms. ERROR: 1 if the request is at fault"/>
    <field name="headersLength" id="6" type="int32" description="So many bytes at the start of each payload are headers"/>
    <field name="kind" id="7" type="Kind"/>
    <data name="subject" id="8" type="bytes"/>
    <data name="payloads" id="9" type="bytes" description="One or more, each a uint16 length and that many bytes"/>
  </sbe:message>
  <sbe:message name="Allowance" id="11" description="The receiver has set aside this much more for Message and Offer">
    <field name="bytes" id="1" type="int32"/>
  </sbe:message>
  <sbe:message name="Offer" id="12" description="Asks for room for a payload that does not fit a frame">
    <field name="transferId" id="1" type="int32"/>
    <field name="payloadLength" id="2" type="int32"/>
    <data name="envelope" id="3" type="bytes" description="A Message record with one empty payload"/>
  </sbe:message>
  <sbe:message name="Accept" id="13">
    <field name="transferId" id="1" type="int32"/>
  </sbe:message>
  <sbe:message name="Chunk" id="14" description="The next part of an accepted payload">
    <field name="transferId" id="1" type="int32"/>
    <data name="part" id="2" type="bytes"/>
  </sbe:message>
  <sbe:message name="Withdraw" id="15" description="The sender gives up an unfinished transfer">
    <field name="transferId" id="1" type="int32"/>
  </sbe:message>
  <sbe:message name="Hold" id="16" description="Send at most permit bytes more that match; repeated to set it anew">
    <field name="holdId" id="1" type="int64"/>
    <field name="permit" id="2" type="int32"/>
    <data name="pattern" id="3" type="bytes"/>
  </sbe:message>
  <sbe:message name="SlowStart" id="91" description="Since version 2: memory is short, so let each subject's rate rise by steps">
    <field name="on" id="1" type="Flag"/>
  </sbe:message>
  <sbe:message name="Release" id="17">
    <field name="holdId" id="1" type="int64"/>
  </sbe:message>
  <sbe:message name="Sync" id="18" description="Answered by Synced once all earlier records have taken effect; for a client, at every live broker">
    <field name="token" id="1" type="int64"/>
  </sbe:message>
  <sbe:message name="Synced" id="19">
    <field name="token" id="1" type="int64"/>
  </sbe:message>
  <sbe:message name="Goodbye" id="20" description="From a broker that stops. A peer closes the session; a client answers with its own, as its last record">
    <field name="complete" id="1" type="Flag" description="Whether all that it had for the receiver was sent"/>
  </sbe:message>

  <!-- Between a client and its broker. -->
  <sbe:message name="Subscribe" id="30">
    <field name="subscriptionId" id="1" type="int32"/>
    <field name="credit" id="2" type="int32"/>
    <field name="policy" id="3" type="Policy"/>
    <field name="maxMessages" id="4" type="int32" description="Of the buffer, for a policy that drops or fails"/>
    <field name="maxBytes" id="5" type="int32"/>
    <field name="memberId" id="6" type="int64" description="In a group: random, and the same in each session"/>
    <data name="pattern" id="7" type="bytes"/>
    <data name="group" id="8" type="bytes"/>
  </sbe:message>
  <sbe:message name="Subscribed" id="31" description="Every connected broker knows of the subscription">
    <field name="subscriptionId" id="1" type="int32"/>
  </sbe:message>
  <sbe:message name="Unsubscribe" id="32">
    <field name="subscriptionId" id="1" type="int32"/>
    <field name="taken" id="2" type="int64" description="In a group, the messages after these go back to it. If negative, so many of the last session are lost"/>
  </sbe:message>
  <sbe:message name="Credit" id="33" description="The subscriber has taken messages of this cost">
    <field name="subscriptionId" id="1" type="int32"/>
    <field name="bytes" id="2" type="int32"/>
  </sbe:message>
  <sbe:message name="Notice" id="34">
    <field name="subscriptionId" id="1" type="int32"/>
    <field name="trouble" id="2" type="Trouble"/>
    <data name="detail" id="3" type="text"/>
  </sbe:message>
  <sbe:message name="ListPeers" id="35"/>
  <sbe:message name="PeerList" id="36" description="Answers the oldest open ListPeers">
    <group name="peers" id="1">
      <field name="roundTripNs" id="2" type="int64"/>
      <field name="incarnation" id="3" type="int64"/>
      <data name="name" id="4" type="text"/>
      <data name="fabric" id="5" type="text"/>
      <data name="address" id="6" type="text"/>
      <data name="why" id="7" type="text"/>
    </group>
  </sbe:message>
  <sbe:message name="MorePeers" id="96" description="The next PeerList is a part, whose rows go ahead of those of the one after it"/>
  <sbe:message name="Demand" id="37" description="For every policy but HOLD; totals of messages">
    <field name="subscriptionId" id="1" type="int32"/>
    <field name="taken" id="2" type="int64"/>
    <field name="wanted" id="3" type="int64"/>
  </sbe:message>
  <sbe:message name="Dropped" id="38" description="The subscription's policy dropped messages at this place">
    <field name="subscriptionId" id="1" type="int32"/>
    <field name="messages" id="2" type="int64"/>
  </sbe:message>
  <sbe:message name="Finish" id="39" description="Asks for what waits for a subscription, and nothing new">
    <field name="subscriptionId" id="1" type="int32"/>
  </sbe:message>
  <sbe:message name="Watch" id="50" description="Asks for a Presence record when that client has gone">
    <field name="clientId" id="1" type="int64"/>
  </sbe:message>

  <!-- Permissions, and the broker's report. -->
  <sbe:message name="Rule" id="55" description="Ahead of the first Allowance, to a client that may not send to every subject">
    <field name="allows" id="1" type="Flag"/>
    <data name="pattern" id="2" type="bytes"/>
  </sbe:message>
  <sbe:message name="Denied" id="56" description="The client has refused its user a message, by the rules">
    <data name="subject" id="1" type="bytes"/>
  </sbe:message>
  <sbe:message name="Inspect" id="57" description="Asks for the report; not again until the last part has come"/>
  <sbe:message name="Report" id="58" description="The next part of the answer to Inspect">
    <field name="last" id="1" type="Flag"/>
    <field name="denied" id="2" type="Flag" description="If so, the text says why, and is no report"/>
    <data name="part" id="3" type="bytes"/>
  </sbe:message>
  <sbe:message name="Disconnect" id="100" description="Asks the broker to end the session of another of its clients">
    <field name="clientId" id="1" type="int64"/>
    <data name="reason" id="2" type="text" description="What that client is told"/>
  </sbe:message>
  <sbe:message name="Disconnected" id="101" description="The answer to Disconnect">
    <field name="found" id="1" type="Flag"/>
    <data name="denial" id="2" type="text" description="Why it was denied, or else empty"/>
  </sbe:message>
  <sbe:message name="Lag" id="102" description="To a peer whose clients are members of a consumer that does not keep up">
    <data name="consumer" id="1" type="bytes" description="A row of the report. An empty one takes back all the earlier ones"/>
  </sbe:message>

  <!-- A client's move to another broker. -->
  <sbe:message name="Leave" id="51" description="From a broker that is about to stop, to its peers too; sent back by a client that cannot move"/>
  <sbe:message name="Settle" id="52" description="Sent back once every broker has what the client sent before; negated, if the client must stay">
    <field name="moveId" id="1" type="int64"/>
  </sbe:message>
  <sbe:message name="Cut" id="53" description="From the client to its new broker, and from there to each peer">
    <field name="moveId" id="1" type="int64"/>
    <field name="clientId" id="2" type="int64"/>
    <field name="key" id="5" type="int64" description="From the client, what its id was made from. To a peer, the broker that it leaves, or 0 if that is not known"/>
    <group name="peers" id="3" description="Those that are asked for a marker; none from the client, or to a broker that it does not leave">
      <field name="incarnation" id="4" type="int64"/>
    </group>
  </sbe:message>
  <sbe:message name="Marker" id="54" description="Messages before it are for the old session, and those after it for the new">
    <field name="moveId" id="1" type="int64"/>
  </sbe:message>

  <!-- Of version 1 alone. -->
  <sbe:message name="Missed" id="59" description="From a client; it is ignored, since brokers work out for themselves who has missed what">
    <field name="incarnation" id="1" type="int64"/>
    <field name="certain" id="2" type="Flag"/>
  </sbe:message>

  <!-- Direct lanes, for clients on the broker's host that ask for them. -->
  <sbe:message name="Traits" id="60" description="From a client on the broker's host, once">
    <field name="takesLanes" id="1" type="Flag"/>
    <field name="neverSleeps" id="2" type="Flag"/>
    <field name="cores" id="3" type="int32" description="How many processors the client may use"/>
  </sbe:message>
  <sbe:message name="Crowded" id="61" description="More threads on this host never sleep than it has cores">
    <field name="threads" id="1" type="int32"/>
    <field name="cores" id="2" type="int32"/>
  </sbe:message>
  <sbe:message name="LaneOffer" id="62" description="Asks a client to take a place at a lane">
    <field name="laneId" id="1" type="int64"/>
    <field name="slot" id="2" type="int32" description="The reader's number, or -1 for the writer"/>
    <field name="subscriptionId" id="3" type="int32" description="Of a reader, unless it reads replies. Since version 2, for the writer 1 if the broker needs a copy of each message"/>
    <field name="otherId" id="4" type="int64" description="To a reader the writer's id; to the writer the first reader's"/>
    <field name="kind" id="5" type="Kind" description="PUBLISH, REQUEST or REPLY"/>
    <data name="subject" id="6" type="bytes" description="Empty for replies"/>
  </sbe:message>
  <sbe:message name="LaneAnswer" id="63" description="A client may say no at any time, which closes the lane">
    <field name="laneId" id="1" type="int64"/>
    <field name="slot" id="2" type="int32"/>
    <field name="ready" id="3" type="Flag"/>
  </sbe:message>
  <sbe:message name="LaneOpen" id="64" description="The messages that follow here in order are in the lane">
    <field name="laneId" id="1" type="int64"/>
    <field name="slot" id="2" type="int32"/>
  </sbe:message>
  <sbe:message name="LaneClosed" id="65" description="The broker has taken over what was not read">
    <field name="laneId" id="1" type="int64"/>
    <field name="readerId" id="2" type="int64" description="The first reader"/>
    <field name="readTo" id="3" type="int64" description="Its position"/>
  </sbe:message>

  <!-- Between brokers. -->
  <sbe:message name="Interest" id="40" description="The sender's first subscriber to a pattern came, or its last left">
    <field name="wanted" id="1" type="Flag"/>
    <data name="pattern" id="2" type="bytes"/>
  </sbe:message>
  <sbe:message name="BufferedInterest" id="92" description="Likewise, of the subscribers with this buffer and a policy that drops or fails">
    <field name="wanted" id="1" type="Flag"/>
    <field name="policy" id="3" type="Policy"/>
    <field name="bufferBytes" id="4" type="int32"/>
    <data name="pattern" id="2" type="bytes"/>
  </sbe:message>
  <sbe:message name="Shed" id="90" description="The link could not keep up, and so many messages for this BufferedInterest were dropped">
    <field name="messages" id="1" type="int64"/>
    <field name="policy" id="2" type="Policy"/>
    <field name="bufferBytes" id="4" type="int32"/>
    <data name="pattern" id="3" type="bytes"/>
  </sbe:message>
  <sbe:message name="Membership" id="41" description="A member of a group came to the sender, or left">
    <field name="present" id="1" type="Flag"/>
    <field name="policy" id="2" type="Policy"/>
    <field name="memberId" id="3" type="int64"/>
    <data name="pattern" id="4" type="bytes"/>
    <data name="group" id="5" type="bytes"/>
  </sbe:message>
  <sbe:message name="Room" id="42" description="How many messages the sender's members of a group can take">
    <field name="groupId" id="1" type="int64"/>
    <field name="free" id="2" type="int32"/>
    <field name="spare" id="3" type="int32" description="More, for a broker whose own members take nothing"/>
    <field name="arrived" id="4" type="int32" description="From the receiver, since the last Room"/>
  </sbe:message>
  <sbe:message name="GroupStalled" id="43" description="The group has held the sender's publishers for its stall limit">
    <field name="groupId" id="1" type="int64"/>
  </sbe:message>
  <sbe:message name="Presence" id="44" description="A client came to the sender, or has gone">
    <field name="clientId" id="1" type="int64"/>
    <field name="present" id="2" type="Flag"/>
  </sbe:message>
  <sbe:message name="Barrier" id="45" description="Travels behind all messages, and so does its answer">
    <field name="token" id="1" type="int64"/>
    <field name="answer" id="2" type="Flag"/>
  </sbe:message>
  <sbe:message name="Address" id="46" description="Where the sender, or one of its peers, listens">
    <field name="incarnation" id="1" type="int64"/>
    <data name="url" id="2" type="text"/>
  </sbe:message>

  <!-- Between brokers: a payload for several of them goes from one to the next. Offer and Accept stay on the direct session. -->
  <sbe:message name="Chain" id="47" description="Asks the first hop, which is the receiver, to pass its payload on to the rest">
    <group name="hops" id="1">
      <field name="incarnation" id="2" type="int64"/>
      <field name="sessionId" id="3" type="int64" description="That broker's id for its session with the origin"/>
      <field name="transferId" id="4" type="int32"/>
    </group>
  </sbe:message>
  <sbe:message name="Part" id="48" description="Like Chunk, from the origin or a relay. One that is repeated or early is ignored">
    <field name="sessionId" id="1" type="int64"/>
    <field name="transferId" id="2" type="int32"/>
    <field name="start" id="3" type="int32"/>
    <data name="part" id="4" type="bytes"/>
  </sbe:message>
  <sbe:message name="Received" id="49" description="To the origin. It is the whole length only once the message has been routed">
    <field name="transferId" id="1" type="int32"/>
    <field name="bytes" id="2" type="int32"/>
  </sbe:message>

  <!-- Since version 2: confirming what is published, and sending it again. -->
  <sbe:message name="Resume" id="70" description="From a client, first in each session; its broker passes it on to its peers">
    <field name="publisher" id="1" type="int64" description="From the client, the key that its publisher id is made from; to a peer, that id"/>
    <field name="epoch" id="2" type="int32" description="How many earlier sessions have carried its messages"/>
    <field name="floor" id="3" type="int64" description="The lowest number that it may send again"/>
    <field name="ceiling" id="4" type="int64" description="The number of its next new message"/>
    <field name="ageNs" id="5" type="int64" description="How long ago it first sent the oldest message that it will send again"/>
    <field name="formerBroker" id="6" type="int64" description="The incarnation that it had, or 0"/>
    <field name="resubscriptions" id="7" type="int32" description="So many of the Subscribe records that follow are of its last session"/>
  </sbe:message>
  <sbe:message name="Resumed" id="71" description="Answers Resume, if messages are to be sent again: to a broker behind the Claims and Hosted records, and to the client once all have answered">
    <field name="publisherId" id="1" type="int64"/>
    <field name="epoch" id="2" type="int32"/>
    <field name="knewFormer" id="3" type="Flag" description="Whether the sender is the former broker, or was its peer"/>
    <group name="peers" id="4" description="The live peers of the sender">
      <field name="value" id="5" type="int64"/>
    </group>
  </sbe:message>
  <sbe:message name="Checkpoint" id="72" description="Like Sync, and answered by Confirmed too. Tokens rise">
    <field name="token" id="1" type="int64"/>
    <field name="floor" id="2" type="int64" description="As in Resume"/>
    <field name="idle" id="3" type="Flag" description="Whether the client has nothing more to publish for now"/>
  </sbe:message>
  <sbe:message name="Confirmed" id="73" description="The client need not keep what it sent before this Checkpoint">
    <field name="token" id="1" type="int64"/>
  </sbe:message>
  <sbe:message name="Floor" id="74" description="Passes the floor of a Checkpoint on to a peer">
    <field name="publisherId" id="1" type="int64"/>
    <field name="floor" id="2" type="int64"/>
  </sbe:message>
  <sbe:message name="Receipt" id="75" description="Between brokers; sent back at once">
    <field name="token" id="1" type="int64"/>
    <field name="answer" id="2" type="Flag"/>
  </sbe:message>
  <sbe:message name="Claims" id="76" description="The jobs of a publisher that have reached the sender, and so must not be sent again">
    <field name="publisherId" id="1" type="int64"/>
    <field name="groupId" id="2" type="int64"/>
    <group name="numbers" id="3">
      <field name="value" id="4" type="int64"/>
    </group>
  </sbe:message>
  <sbe:message name="Hosted" id="77" description="That broker had members of the group, and may be unable to say which jobs they got">
    <field name="publisherId" id="1" type="int64"/>
    <field name="groupId" id="2" type="int64"/>
    <field name="incarnation" id="3" type="int64"/>
  </sbe:message>
  <sbe:message name="Departure" id="78" description="Behind the last message of a publisher that has gone">
    <field name="publisherId" id="1" type="int64"/>
    <field name="lossy" id="2" type="Flag" description="Whether it went in mid-stream"/>
    <field name="unstored" id="3" type="Flag" description="Whether it had copies for streams on their way"/>
    <field name="ageNs" id="4" type="int64" description="How long ago it was last heard"/>
  </sbe:message>

  <!-- Since version 2: who has missed what. -->
  <sbe:message name="Ask" id="80" description="A subscription became active without the receiver. Missing may answer it, ahead of the next Synced">
    <field name="groupId" id="1" type="int64" description="0 unless it is a member"/>
    <data name="pattern" id="2" type="bytes"/>
  </sbe:message>
  <sbe:message name="Missing" id="81" description="The sender did not pass on a message that matches. Each Interest and Membership ahead of the first Sync counts as an Ask">
    <field name="groupId" id="1" type="int64"/>
    <field name="ageNs" id="2" type="int64" description="Of the latest such message"/>
    <data name="pattern" id="3" type="bytes"/>
  </sbe:message>
  <sbe:message name="Sighting" id="82" description="A broker that has gone, or that a client has left, was taking messages so long ago">
    <field name="incarnation" id="1" type="int64"/>
    <field name="ageNs" id="2" type="int64"/>
  </sbe:message>
  <sbe:message name="Discharged" id="87" description="That broker has stopped, and no peer lacks anything that it confirmed">
    <field name="incarnation" id="1" type="int64"/>
  </sbe:message>
  <sbe:message name="Summary" id="93" description="To a peer that joins, ahead of the first Sync: digests of what the sender knows of the mesh">
    <field name="alarms" id="1" type="int64" description="The number of the last Alarm"/>
    <field name="streams" id="2" type="int64" description="If the receiver's differs, it answers with all its Captured records"/>
    <field name="peers" id="3" type="int32" description="How many the sender has. If few, the receiver tells its own peers of the sender"/>
    <data name="addresses" id="4" type="bytes" description="64 int32, by the low bits of incarnations. Those that differ are answered with Address"/>
  </sbe:message>
  <sbe:message name="Alarm" id="94" description="Some broker has missed an answer. If the number is new, wake every session and pass it on">
    <field name="number" id="1" type="int64"/>
  </sbe:message>
  <sbe:message name="Unused" id="95" description="The sender has had no client or store. Before it routes anything, it takes this back and syncs">
    <field name="on" id="1" type="Flag"/>
  </sbe:message>
  <sbe:message name="Roots" id="97" description="A bit for the hash of the first token of each subject that the sender's clients or store have ever sent to">
    <field name="bits" id="1" type="int64"/>
  </sbe:message>
  <sbe:message name="Fence" id="88" description="The next Synced must travel behind all messages, of which a subscription may have had some elsewhere"/>
  <sbe:message name="Meshed" id="89" description="To a client, once: the broker has had a peer"/>
  <sbe:message name="Backlog" id="83" description="Jobs of a group wait at the sender, and would be lost with it">
    <field name="groupId" id="1" type="int64"/>
    <field name="publisherId" id="2" type="int64" description="Whose they are; 0 for jobs that no publisher keeps"/>
    <field name="present" id="3" type="Flag"/>
  </sbe:message>
  <sbe:message name="Vacancy" id="84" description="To a peer that joins: a group with no members, whose jobs are still kept">
    <field name="leftNs" id="1" type="int64"/>
    <field name="policy" id="2" type="Policy"/>
    <data name="pattern" id="3" type="bytes"/>
    <data name="group" id="4" type="bytes"/>
  </sbe:message>
  <sbe:message name="Silent" id="85" description="To a client: the broker of this other client has fallen silent; with 0, some broker has">
    <field name="clientId" id="1" type="int64"/>
  </sbe:message>
  <sbe:message name="Captured" id="86" description="To clients and peers: a stream stores what is published to these patterns, or with none is no more">
    <field name="streamId" id="1" type="int64"/>
    <data name="patterns" id="2" type="text" description="With spaces between"/>
  </sbe:message>
</sbe:messageSchema>
