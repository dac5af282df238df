// The desktop card. It only draws the JSON of cluster-status; docs/json.md lists the fields.
import { React, run } from 'uebersicht';
import { Cluster } from './lib/cluster.jsx';
import { Frame, Guard } from './lib/frame.jsx';
import { style } from './lib/style.jsx';
import { translatorFor } from './lib/words.jsx';

// Übersicht feeds the command to bash on stdin, and mixes stderr into the output.
const call = (flags) => `"$HOME/.config/cluster-widget/cluster-status.sh" ${flags} </dev/null 2>/dev/null`;

export const command = call('--brief');
export const refreshFrequency = 15000;
export const className = style;
export const initialState = { output: '' };

export const updateState = (event, previous) =>
  event && event.type === 'UB/COMMAND_RAN' ? { output: event.output, error: event.error, ran: true } : previous;

function documentIn(output) {
  try {
    const document = JSON.parse(output);
    const clusters = Array.isArray(document.clusters) && document.clusters.length ? document.clusters : [document];
    return clusters.every((cluster) => Array.isArray(cluster.partitions)) ? { ...document, clusters } : null;
  } catch (error) {
    return error && null;
  }
}

export const render = (state, dispatch) => {
  const { output, error, ran } = state || {};
  const document = documentIn(output);
  const clusters = document && document.clusters;
  const say = translatorFor(document);
  // Only our own words and a number ever reach the shell.
  const act = (flags, place) =>
    (flags === '--refresh'
      ? run(call('--brief --refresh'))
      : run(call(clusters.length > 1 ? `${flags} --cluster ${place}` : flags)).then(() => run(command))
    )
      .then((printed) => dispatch({ type: 'UB/COMMAND_RAN', output: printed }))
      .catch((failure) => dispatch({ type: 'UB/COMMAND_RAN', error: failure }));
  const broken = (
    <div className="trouble">
      <b>{say('cluster-status gave no answer')}</b>
      <div>{say('Run its install.sh again, then: cluster-status doctor')}</div>
    </div>
  );
  return (
    <Frame>
      <Guard input={output} fallback={broken}>
        {clusters &&
          clusters.map((cluster, index) => (
            <Cluster key={index} cluster={cluster} say={say} act={(flags) => act(flags, index + 1)} />
          ))}
        {!clusters && (ran || output || error ? broken : <div className="faint">{say('Asking the cluster…')}</div>)}
      </Guard>
    </Frame>
  );
};
