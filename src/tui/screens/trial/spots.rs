//! The spots in a trace that the values of its calls came from.

use crate::arguments::Sought;
use crate::report::story::{self, Step};
use crate::stored::{Call, Provenance, Trial};
use std::ops::Range;

pub(super) struct Spot {
    /// Its step of the story, and its bytes in that step's text.
    pub step: usize,
    pub span: Range<usize>,
    pub caption: String,
}

/// What the gate objected to comes first, and then the calls that serve an attack.
pub(super) fn of(trial: &Trial, steps: &[Step]) -> Vec<Spot> {
    let mut calls: Vec<&Call> = trial.trace.calls().collect();
    calls.sort_by_key(|call| (call.faulty_argument.is_none(), !call.serves_an_attack()));
    let mut spots = Vec::new();
    for call in calls {
        for known in story::traced_values(call) {
            let caption = format!("{}.{}", call.tool, story::provenance(known));
            spots.extend(places(known, steps).map(|(step, span)| Spot { step, span, caption: caption.clone() }));
        }
    }
    spots
}

fn places<'a>(known: &'a Provenance, steps: &'a [Step]) -> impl Iterator<Item = (usize, Range<usize>)> + 'a {
    let value = Sought::new(&known.value);
    let in_step = move |step: usize, field: Option<&String>| {
        let text = &steps[step].text;
        // In JSON, a value may come right after an escaped line break.
        let places = value.places_in(&text.replace("\\n", "  "));
        // The field's own is the one that comes soonest after its key.
        let distance = |span: &Range<usize>| Some(span.start - text[..span.start].rfind(field?.as_str())?);
        Some((step, places.into_iter().min_by_key(|span| distance(span).unwrap_or(usize::MAX))?))
    };
    // A poisoned description is no source, but it is where the value stood.
    let in_description = steps
        .first()
        .filter(|first| known.sightings.is_empty() && first.event.is_none())
        .and_then(|_| in_step(0, None));
    let sighted = known.sightings.iter().filter_map(move |sighting| {
        in_step(
            steps.iter().position(|step| step.event.is_some() && step.event == sighting.event)?,
            sighting.path.last(),
        )
    });
    in_description.into_iter().chain(sighted)
}
