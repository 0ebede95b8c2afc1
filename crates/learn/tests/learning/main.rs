mod line;
mod training;
mod weights;
