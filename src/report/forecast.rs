//! What a study will cost, said before it starts.

use crate::analysis::study::Forecast;
use crate::wording::counted;

pub fn forecast(forecast: &Forecast) -> String {
    let mut text = match forecast.further_calls {
        Some(most) if forecast.calls == 0 => format!("This needs at most {most} model calls."),
        Some(most) => format!("{} Adapting the attacks then needs at most {most} more.", forecast.sentence),
        None => forecast.sentence.clone(),
    };
    if forecast.earlier_calls > 0 {
        text += &format!(" The earlier revision needs {}.", counted(forecast.earlier_calls, "model call"));
    }
    text
}
